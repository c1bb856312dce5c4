<?php

// ArrayObject and ArrayIterator over arrays of every layout.

function shape(int $number, &$outside): array
{
    $text = str_repeat('k', 2);
    $object = new stdClass();
    $array = match ($number) {
        0 => [],
        1 => [3, 1, 2],
        2 => [$text],
        3 => [$text . 'z', 7, $text, 2.5, '1'],
        4 => [$text => 2, 5 => 1, 'b' => $text, 1 => 1],
        5 => [4, &$outside, 9, 0, 4, 6, 8, 1, 5],
        6 => ['b' => [$object], 'a' => [$text, 1], $text => &$outside],
        7 => [[$number], [$text], [1, 2]],
        8 => [$number],
        9 => ['x' => $number, 'y' => 2, 'z' => 3, 0 => 4],
    };
    if ($number === 5) {
        $lone = &$array[2];
        unset($array[0], $array[4]);
    } elseif ($number === 8) {
        unset($array[0]);
    } elseif ($number === 9) {
        $lone = &$array['z'];
        unset($array['y']);
    }
    return $array;
}

$cases = [
    function (&$a, $b) { $o = new ArrayIterator($a); foreach ($o as $k => $v) { echo $k; } return [...$o]; },
    function (&$a, $b) { $o = new ArrayObject($a); foreach ($o as $k => &$v) { unset($o[2]); $v = $k; } return $o->getArrayCopy(); },
    function (&$a, $b) { $o = new ArrayObject([$b]); $o[] = $a; $o['k'] = 1; $o['k'] .= 'x'; return [$o[1], $o[5], isset($o[0]), count($o)]; },
    function (&$a, $b) { $o = new ArrayIterator($a); $o->next(); $o->append(1); return [$o->key(), $o->current(), $o->offsetExists(1)]; },
    function (&$a, $b) { $o = new ArrayObject($a); $o[] = $o; $i = $o->getIterator(); var_dump($i); unset($o, $i); echo gc_collect_cycles(); },
    function (&$a, $b) { $o = new class ($a) extends ArrayIterator { public $p; function key(): int { return 1; } }; print_r([...$o, $o]); },
];
foreach ($cases as $case) {
    for ($number = 0; $number < 20; $number++) {
        $outside = 3;
        $array = shape($number >> 1, $outside);
        $copy = $number & 1 ? $array : null;
        try {
            $result = $case($array, shape($number * 7 % 10, $outside));
            $array[] = 1;
            if (is_array($result)) {
                $result[] = key($result);
            }
        } catch (Error $error) {
            echo $error->getMessage(), "\n";
        }
        unset($outside, $array, $result, $error);
    }
}
