/** The files of a checkpoint, as those who write, list and read them see them, without Hadoop. */
package io.weft.core.storage;
