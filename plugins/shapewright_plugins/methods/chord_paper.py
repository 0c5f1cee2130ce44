import shapewright as sw

METHODS: list[sw.Method] = []
