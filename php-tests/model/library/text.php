<?php

// Joining, splitting, formatting and buffering.

require __DIR__ . '/shape.inc';

on_every_shape([
    function (&$a, $b) { return [implode(', ', $a), implode($a), explode('k', implode('-', $a)), explode('-', implode('-', $a), -1)]; },
    function (&$a, $b) { return [str_replace(['k', 1], ['', 'x'], $a, $n), $n, str_replace('kk', '', implode($a))]; },
    function (&$a, $b) { return [sprintf('%s %5d', $a, $b), vsprintf('%s', $a)]; },
    function (&$a, $b) { var_export([$a, (object) $b]); return var_export($a, true); },
    function (&$a, $b) { ob_start(); $e = ob_get_contents(); print_r($a); ob_flush(); echo 1; return [$e, ob_get_clean(), ob_end_flush()]; },
]);
