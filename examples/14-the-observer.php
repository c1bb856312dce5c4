<?php

// The string has one holder. debug_zval_dump() prints 2, because its argument is another.
$a = str_repeat('hello', 1);
debug_zval_dump($a);

// It never shows that $a is a reference either: it is passed the value inside.
$b = &$a;
debug_zval_dump($a);
