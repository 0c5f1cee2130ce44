# %% [markdown]
# # Shipping a plugin
#
# An installed plugin's strategies work by name everywhere: in Python, on the command line, in a
# TOML file and in a saved model. A plugin is two files. `fourier-plugin/`, beside this tutorial,
# is a larger one.
#
# ## The module
#
# Give the class a `name`, and announce it through the hook.

# %%
import os
import subprocess
import sys
from pathlib import Path

import shapewright as sw

package = Path("kaiser-plugin")
package.mkdir(exist_ok=True)
(package / "shapewright_kaiser.py").write_text('''
import attrs
import numpy as np

import shapewright as sw


@attrs.frozen
class Kaiser(sw.Cost):
    """The total variance. Keeps the modes above `factor` times the mean eigenvalue."""

    name = "kaiser"
    factor: float = sw.option(1.0)

    def value(self, eigenvalues):
        return float(eigenvalues.sum())

    def derivative(self, eigenvalues):
        return np.ones(len(eigenvalues))

    def worth_keeping(self, eigenvalues):
        mean = eigenvalues.sum() / max(np.count_nonzero(eigenvalues), 1)
        return int(np.count_nonzero(eigenvalues > self.factor * mean))


@sw.hookimpl
def shapewright_strategies():
    return [Kaiser]
''')

# %% [markdown]
# ## The package
#
# The entry point in the group `shapewright` names the module.

# %%
(package / "pyproject.toml").write_text("""
[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"

[project]
name = "shapewright-kaiser"
version = "0.1.0"
dependencies = ["attrs", "numpy", "shapewright"]

[project.entry-points.shapewright]
kaiser = "shapewright_kaiser"

[tool.hatch.build.targets.wheel]
only-include = ["shapewright_kaiser.py"]
""")

# %% [markdown]
# ## Install it
#
# You would run `pip install ./kaiser-plugin`. To leave your environment alone, this tutorial
# installs into a folder of its own, which needs `hatchling` to be there already. Plugins are found
# once in each process, so restart a notebook's kernel after installing one.


# %%
def python(*arguments):
    path = os.pathsep.join(filter(None, ["site", os.environ.get("PYTHONPATH")]))
    environment = os.environ | {"PYTHONPATH": path}
    return subprocess.check_output([sys.executable, *arguments], env=environment, text=True)


offline = "--no-deps", "--no-build-isolation", "--no-index"
python("-m", "pip", "install", "--quiet", "--upgrade", *offline, "--target", "site", f"./{package}")
listed = python("-m", "shapewright", "plugins")
print(*[line for line in listed.splitlines() if "kaiser" in line])

# %% [markdown]
# ## Test it
#
# This one line belongs in the plugin's own tests.

# %%
python("-c", "from shapewright import testing; testing.check_cost('kaiser')")

# %% [markdown]
# ## Use it by name
#
# `--cost kaiser` takes the defaults, and a TOML file sets options.

# %%
sw.write(sw.examples.worms(), "worms.csv")
Path("kaiser.toml").write_text('[cost]\nname = "kaiser"\nfactor = 0.5\n')
command = "fit worms.csv --kind landmarks --config kaiser.toml --no-report -o out"
print(python("-m", "shapewright", *command.split()))

# %% [markdown]
# The saved model holds the name and the options, and no code. Where the plugin is absent, as it is
# in this process, loading says so.

# %%
try:
    sw.load("out/model.npz")
except sw.StrategyError as error:
    print(error)
