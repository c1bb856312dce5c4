<?php

// ArrayObject and ArrayIterator over arrays of every layout.

require __DIR__ . '/shape.inc';

on_every_shape([
    function (&$a, $b) { $o = new ArrayIterator($a); foreach ($o as $k => $v) { echo $k; } return [...$o]; },
    function (&$a, $b) { $o = new ArrayObject($a); foreach ($o as $k => &$v) { unset($o[2]); $v = $k; } return $o->getArrayCopy(); },
    function (&$a, $b) { $o = new ArrayObject([$b]); $o[] = $a; $o['k'] = 1; $o['k'] .= 'x'; return [$o[1], $o[5], isset($o[0]), count($o)]; },
    function (&$a, $b) { $o = new ArrayIterator($a); $o->next(); $o->append(1); return [$o->key(), $o->current(), $o->offsetExists(1)]; },
    function (&$a, $b) { $o = new ArrayObject($a); $o[] = $o; $i = $o->getIterator(); var_dump($i); unset($o, $i); echo gc_collect_cycles(); },
    function (&$a, $b) { $o = new class ($a) extends ArrayIterator { public $p; function key(): int { return 1; } }; print_r([...$o, $o]); },
]);
