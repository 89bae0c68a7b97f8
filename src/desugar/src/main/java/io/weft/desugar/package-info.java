/** A step of the build. It replaces {@code invokedynamic} in Weft's classes with plain calls. */
package io.weft.desugar;
