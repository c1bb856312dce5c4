<?php

// New arrays from shared and unshared arrays of every layout.

require __DIR__ . '/shape.inc';

on_every_shape([
    function (&$a, $b) { return [array_values($a), array_reverse($a), array_reverse($a, true)]; },
    function (&$a, $b) { return [array_merge($a, $b), array_merge($a), array_merge([], $a), array_merge($a, [])]; },
    function (&$a, $b) { return array_merge(range(1, 7), $a, $b); },
    function (&$a, $b) { return [array_replace($a, $b), array_replace(range(1, 3), $a)]; },
    function (&$a, $b) { return [array_slice($a, 1), array_slice($a, -3, 2, true), array_slice($a, 0, null, true)]; },
    function (&$a, $b) { return [array_pad($a, 9, $b), array_pad($a, -4, 0)]; },
    function (&$a, $b) { return [array_chunk($a, 2), array_chunk($a, 9, true)]; },
    function (&$a, $b) { return [array_flip($a), array_count_values($a)]; },
    function (&$a, $b) { return [array_fill_keys($a, $b), array_combine($a, $a)]; },
    function (&$a, $b) { return [array_fill(count($a) - 1, 5, $b), range(0, count($a), 0.4), range('a', 'k', count($a))]; },
    function (&$a, $b) { return [array_column($a, 0), array_column($a, null, 0), array_column($a, 1, 0)]; },
]);
