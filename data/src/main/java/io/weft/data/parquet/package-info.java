/** Parquet, read a page at a time with the library's decoders and pure-Java codecs. */
package io.weft.data.parquet;
