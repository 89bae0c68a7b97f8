/**
 * CSV, TSV and other delimited text. The client infers the punctuation and the header from the
 * first lines; a worker can then find the rows from any byte on, even where quoted cells hold line
 * breaks.
 */
package io.weft.data.csv;
