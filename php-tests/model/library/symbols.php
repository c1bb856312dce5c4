<?php

// compact, extract and settype.

require __DIR__ . '/shape.inc';

on_every_shape([
    function (&$a, $b) { $x = 1; return compact('a', ['b', ['x', 'missing']], 5); },
    function (&$a, $b) { $x = 1; return [extract($a + ['this' => 1], EXTR_SKIP), get_defined_vars()]; },
    function (&$a, $b) { $c = $a; $x = 1; return [extract($c), get_defined_vars()]; },
    function (&$a, $b) { $c = $a; $x = 1; return [extract($c, EXTR_REFS), get_defined_vars()]; },
    function (&$a, $b) { return [extract($a, EXTR_PREFIX_ALL | EXTR_REFS, 'p'), get_defined_vars()]; },
    function (&$a, $b) { return [extract($a, EXTR_PREFIX_SAME, 'p'), extract($b, EXTR_PREFIX_INVALID, 'q'), get_defined_vars()]; },
    function (&$a, $b) { $c = $a; return [extract($c, EXTR_PREFIX_IF_EXISTS, 'p'), extract($c, EXTR_IF_EXISTS), get_defined_vars(), $x ?? 0]; },
    function (&$a, $b) { settype($a, 'object'); settype($b, 'string'); settype($a, 'array'); settype($b, 'array'); return $b; },
    function (&$a, $b) { settype($b, 'bool'); settype($b, 'object'); settype($a, 'null'); settype($a, 'array'); return get_debug_type($b); },
]);
