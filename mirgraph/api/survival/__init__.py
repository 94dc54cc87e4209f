"""Which miRNAs go with the time to an event."""
