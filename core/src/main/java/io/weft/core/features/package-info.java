/** What the lanes' rows hold, and the encoding that the master works out from that. */
package io.weft.core.features;
