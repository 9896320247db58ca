"""Readers for digits and photos. Nothing here needs TensorFlow to be imported."""
