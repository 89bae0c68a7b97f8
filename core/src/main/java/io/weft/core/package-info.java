/** What every Weft process shares: JSON, the version, and the spelling of times and sizes. */
package io.weft.core;
