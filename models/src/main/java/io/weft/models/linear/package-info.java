/**
 * Linear models and the factorization machine, with the losses and the sparse layer that the neural
 * networks use too.
 */
package io.weft.models.linear;
