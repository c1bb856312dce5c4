<?php

// An integer lives in its zval. Assigning it copies the zval, and there is nothing to count.
$a = 42;
$b = $a;
$c = $a;
$b++;
debug_zval_dump($a, $b, $c);
