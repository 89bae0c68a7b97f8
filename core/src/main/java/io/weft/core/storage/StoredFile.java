package io.weft.core.storage;

/**
 * One file of a checkpoint, as it was written.
 *
 * @param checksum the CRC32C of the content, as eight lower-case hexadecimal digits
 */
public record StoredFile(String name, long length, String checksum) {}
