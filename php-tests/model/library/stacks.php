<?php

// Adding and removing in place, on shared and unshared arrays of every layout.

require __DIR__ . '/shape.inc';

on_every_shape([
    function (&$a, $b) { return array_push($a, $b, 1); },
    function (&$a, $b) { return array_pop($a); },
    function (&$a, $b) { return array_shift($a); },
    function (&$a, $b) { return array_unshift($a, $b, 1); },
    function (&$a, $b) { return array_unshift($a); },
    function (&$a, $b) { return array_splice($a, 1, 2, $b); },
    function (&$a, $b) { array_splice($a, -2, 1, new stdClass()); },
    function (&$a, $b) { return array_splice($a, 1, 0, 'x'); },
    function (&$a, $b) { return array_splice($a, 0, null, null); },
    function (&$a, $b) { foreach ($a as $k => &$v) { echo $k; array_shift($a); } },
    function (&$a, $b) { foreach ($a as $k => &$v) { echo $k; array_pop($a); } },
    function (&$a, $b) { $n = 0; foreach ($a as $k => &$v) { echo $k; $n++ < 2 && array_unshift($a, 0); } },
    function (&$a, $b) { $n = 0; foreach ($a as $k => &$v) { echo $k; $n++ == 1 && array_splice($a, 1, 2, [7]); } },
    function (&$a, $b) { $n = 0; foreach ($a as $k => &$v) { echo $k; if ($n++ == 1) { array_splice($a, 0, 1, [7, 8, 9]); } } },
]);
