<?php

// Two objects that hold each other, and that nothing else will hold.
$a = new stdClass();
$b = new stdClass();
$a->other = $b;
$b->other = $a;

// One that holds itself, and that a variable keeps.
$kept = new stdClass();
$kept->self = $kept;
$alias = $kept;

// All three become possible roots.
unset($a, $b, $alias);

$collected = gc_collect_cycles();
printf("collected: %d\n", $collected);
