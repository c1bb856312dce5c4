<?php

// A count that falls without reaching 0 may have left a cycle behind, so the value is buffered.
$a = new stdClass();
$b = $a;
unset($b);
printf("roots: %d\n", gc_status()['roots']);

// Freeing it takes it out of the buffer.
unset($a);
printf("roots: %d, threshold: %d\n", gc_status()['roots'], gc_status()['threshold']);

// A run of the collector starts when the number of roots reaches the threshold.
for ($dropped = 0; gc_status()['runs'] === 0; $dropped++) {
    $cycle = new stdClass();
    $cycle->self = $cycle;
    unset($cycle);
}
printf("the first run came with root number %d\n", $dropped);
