/**
 * The input's files as bytes and lines: listing them, opening and decompressing them, and saying
 * where in a file a row is. Nothing here knows what a line means.
 */
package io.weft.data.file;
