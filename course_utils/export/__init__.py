"""Models out: bundles, LiteRT, TensorFlow.js and the app."""
