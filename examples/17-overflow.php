<?php

// An integer that overflows becomes a float, in the same zval.
$max = PHP_INT_MAX;
$sum = $max + 1;
$max++;
var_dump($sum, $max);

// The largest float swallows anything too small to change its last digit.
$same = PHP_FLOAT_MAX + PHP_FLOAT_MAX / 2 ** 512;
var_dump($same === PHP_FLOAT_MAX);

// Past it lies INF, which exceeds every finite number and survives a subtraction.
$infinite = 2 * PHP_FLOAT_MAX;
var_dump($infinite, $infinite > PHP_FLOAT_MAX, $infinite - 1 === $infinite);
