from .._files import write
from .._files.writing import writer_for
from .inputs import Inputs, OutputFile, OutputFormat, spare
from .terminal import complain, say, showing_progress


def convert(inputs: Inputs, output: OutputFile, to: OutputFormat = None) -> None:
    """Write shapes in another format: .csv, .tsv, .xlsx, .tps, .npy, or a folder of masks."""
    writer = writer_for(output, to)
    spare(inputs.files, output)
    with showing_progress():
        shapes = inputs.read()
        write(shapes, output, writer)
    for loss in writer.losses(shapes):
        complain(f"Note: {loss}")
    if inputs.anchors:
        complain("Note: The anchors are not written. Keep their file.")
    say(f"Wrote {len(shapes)} shapes to {output}")
