/** What servers and workers agree on: the frames, the modes, and the order of a sync sum. */
package io.weft.ps.protocol;
