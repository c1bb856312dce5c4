<?php

// Questions about shared and unshared arrays of every layout.

require __DIR__ . '/shape.inc';

on_every_shape([
    function (&$a, $b) { return [count($a, COUNT_RECURSIVE), array_is_list($a), array_key_first($a), array_key_last($a)]; },
    function (&$a, $b) { return [array_keys($a), array_keys($a, 1), array_search('kk', $a), in_array(3, $a, true)]; },
    function (&$a, $b) { return [max($a), min($a), max($a, $b), min($a, $b), max(1, 1.0, '1'), min(1, 1.0)]; },
    function (&$a, $b) { return [array_sum($a), array_product($a)]; },
    function (&$a, $b) { return [array_key_exists(null, $a), key_exists(1.5, $a), array_key_exists($b, $a)]; },
]);
