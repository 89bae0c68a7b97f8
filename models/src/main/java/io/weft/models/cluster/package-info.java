/** k-means: the sampling of its first centres, and Lloyd's algorithm. */
package io.weft.models.cluster;
