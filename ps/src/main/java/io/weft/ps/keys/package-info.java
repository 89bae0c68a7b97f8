/** Numbering the keys of a batch, and which server holds each. */
package io.weft.ps.keys;
