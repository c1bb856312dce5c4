<?php

// The internal pointer and array_walk.

require __DIR__ . '/shape.inc';

on_every_shape([
    function (&$a, $b) { return [current($a), next($a), key($a), next($a), prev($a), end($a), key($a), next($a), prev($a), reset($a)]; },
    function (&$a, $b) { next($a); $c = $a; $c[] = 1; return [key($c), prev($a), prev($a), key($a)]; },
    function (&$a, $b) { $o = (object) $a; return [next($o), key($o), end($o), current($o)]; },
    function (&$a, $b) { array_walk($a, function (&$v, $k, $x) { $v = [$k, $x]; }, $b); },
    function (&$a, $b) { array_walk($a, function ($v, $k) use (&$a) { echo $k; unset($a[2]); $c = $a; }); },
    function (&$a, $b) { $n = 0; array_walk($a, function ($v, $k) use (&$a, $b, &$n) { echo $k; $n++ || $a = $b; }); },
    function (&$a, $b) { array_walk($a, function () use (&$a) { $a = null; }); },
    function (&$a, $b) { array_walk_recursive($a, function (&$v, $k) { $v = $k; }); },
    function (&$a, $b) { $o = (object) $a; array_walk($o, function (&$v, $k) { $v = $k; }); return $o; },
]);
