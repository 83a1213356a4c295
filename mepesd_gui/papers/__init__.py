"""The two papers' methods and experiments. They give second opinions, and no verdict rests on them."""
