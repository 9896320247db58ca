"""Draws the lessons' diagrams. The results are in web/diagrams, and `show_diagram` shows them."""

from course_tools.diagrams import data, layers, training

DIAGRAMS = {
    "pixels": data.pixels,
    "splits": data.splits,
    "folds": data.folds,
    "dense-unit": layers.dense_unit,
    "softmax": layers.softmax,
    "convolution": layers.convolution,
    "pooling": layers.pooling,
    "residual": layers.residual,
    "columns": layers.columns,
    "descent": training.descent,
    "quantisation": training.quantisation,
    "backbone": training.backbone,
    "data-parallel": training.data_parallel,
}
