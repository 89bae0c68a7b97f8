/** Principal component analysis: the covariance of the rows, and its eigenvectors. */
package io.weft.models.pca;
