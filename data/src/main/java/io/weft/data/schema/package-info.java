/**
 * What a row is, whatever file it came from: a table's {@link io.weft.data.schema.Schema}, the
 * rules that make a cell a number, a category or missing, and parsed {@link
 * io.weft.data.schema.Rows}. A saved model is scored with this package outside any cluster, so it
 * must not use Hadoop or SLF4J.
 */
package io.weft.data.schema;
