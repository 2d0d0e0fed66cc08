"""Colour and drawing: state in, image out."""
