<?php
$a = array(1);
$a[] = $a;
$b = array(1);
$r = &$b;
$b[] = $b;
$a += array(5 => &$r);
unset($b, $r, $a);
$n = gc_collect_cycles();
