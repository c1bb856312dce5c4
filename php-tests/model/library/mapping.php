<?php

// Callbacks and iterators over arrays of every layout.

require __DIR__ . '/shape.inc';

on_every_shape([
    function (&$a, $b) { return array_map(fn ($v) => [$v], $a); },
    function (&$a, $b) { return [array_map(null, $a, $b), array_map(fn ($v, $w) => $w, $a, $b)]; },
    function (&$a, $b) { return array_map(fn ($v) => $v === 2 ? throw new Error('two') : $v, $a); },
    function (&$a, $b) { return [array_filter($a), array_filter($a, fn ($v) => $v !== 1)]; },
    function (&$a, $b) { return [array_filter($a, fn ($k) => $k, 2), array_filter($a, fn ($v, $k) => [$k], 1)]; },
    function (&$a, $b) { return array_reduce($a, function ($c, $v) { $c[] = $v; return $c; }, $b); },
    function (&$a, $b) { $g = fn () => yield from $a; return [iterator_to_array($g()), iterator_count($g())]; },
    function (&$a, $b) { $g = fn () => yield from $a; return [iterator_to_array($g(), false), iterator_to_array($a, false)]; },
]);
