/**
 * Parquet, read a page at a time with the library's decoders and pure-Java codecs. Only flat
 * columns are supported.
 */
package io.weft.data.parquet;
