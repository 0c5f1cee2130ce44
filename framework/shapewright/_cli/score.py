from .._output import staged_file
from .._results import score_table
from .._saving import load
from .inputs import Inputs, ModelFile, OutputFile
from .terminal import say, showing_progress


def score(model: ModelFile, inputs: Inputs, output: OutputFile) -> None:
    """Give new shapes their scores under a saved model."""
    with showing_progress(), staged_file(output) as stage:
        loaded = load(model)
        shapes = inputs.read(loaded.fitted_.kind)
        found = loaded.match(shapes)
        scores = loaded.fitted_.space.scores(found.same_handed)
        score_table(shapes.ids, found.sizes, scores).to_csv(stage, index=False)
    say(f"Wrote the scores of {len(shapes)} shapes to {output}")
