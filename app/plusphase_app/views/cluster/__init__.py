"""A layer's patterns before and after training: dendrogram, similarity matrix and PCA."""
