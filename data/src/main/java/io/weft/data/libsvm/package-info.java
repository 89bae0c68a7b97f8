/** LibSVM: a label and {@code index:value} pairs on each line. */
package io.weft.data.libsvm;
