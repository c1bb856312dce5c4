<?php

// An assignment copies the zval and raises the count. It allocates nothing.
$a = str_repeat('hello', 1);

$before = memory_get_usage();
$b = $a;
$cost = memory_get_usage() - $before;

printf("sharing cost %d bytes\n", $cost);
