"""Real handwriting: framing it as MNIST is framed, and generating more of it."""
