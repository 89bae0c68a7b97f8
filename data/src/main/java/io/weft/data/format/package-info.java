/**
 * What an input format implements, and what formats share: inferring a table's columns on the
 * client, reading lines of text, and making rows from cells.
 */
package io.weft.data.format;
