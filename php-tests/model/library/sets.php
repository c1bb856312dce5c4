<?php

// Differences, intersections and duplicates.

require __DIR__ . '/shape.inc';

on_every_shape([
    function (&$a, $b) { return [array_diff_key($a, $b), array_intersect_key($a, $b)]; },
    function (&$a, $b) { return [array_diff_assoc($a, $b), array_intersect_assoc($a, $b)]; },
    function (&$a, $b) { return [array_diff($a, $b), array_diff($a, [1])]; },
    function (&$a, $b) { return array_intersect(array_filter($a, 'is_scalar'), [1, 'kk', 9]); },
    function (&$a, $b) { return [array_unique($a), array_unique($a, SORT_NUMERIC), array_unique(array_values($a), SORT_REGULAR)]; },
]);
