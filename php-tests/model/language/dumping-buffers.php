<?php

$size = 2;
$rows = [[$size], ['size' => $size]];
var_dump($rows);
gc_collect_cycles();
debug_zval_dump($rows);
gc_collect_cycles();
print_r($rows);
