<?php

// Every sort function, on shared and unshared arrays of every layout.

require __DIR__ . '/shape.inc';

on_every_shape([
    function (&$a, $b) { sort($a); },
    function (&$a, $b) { rsort($a, SORT_STRING | SORT_FLAG_CASE); },
    function (&$a, $b) { asort($a, SORT_NUMERIC); },
    function (&$a, $b) { arsort($a); },
    function (&$a, $b) { ksort($a); },
    function (&$a, $b) { krsort($a, SORT_STRING); },
    function (&$a, $b) { natcasesort($a); },
    function (&$a, $b) { $c = array_keys($a); array_multisort($a, SORT_DESC, $c, SORT_STRING); return $c; },
    function (&$a, $b) { usort($a, fn ($x, $y) => $x <=> $y); },
    function (&$a, $b) { uasort($a, fn ($x, $y) => $x > $y); },
    function (&$a, $b) { uksort($a, fn ($x, $y) => throw new Error("$x $y")); },
    function (&$a, $b) { foreach ($a as $k => &$v) { echo $k; rsort($a); } },
]);
