/** What Parquet and ORC share: nested fields as flat columns, and pages of typed values as rows. */
package io.weft.data.columnar;
