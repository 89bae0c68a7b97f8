/** What several families of models use: matrix products, reusable arrays and size parameters. */
package io.weft.models.common;
