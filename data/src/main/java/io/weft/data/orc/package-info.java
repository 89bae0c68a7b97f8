/** Reads ORC, through Apache ORC. */
package io.weft.data.orc;
