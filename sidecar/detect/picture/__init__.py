"""Evidence from whole pictures: whether two episodes show the same ones."""
