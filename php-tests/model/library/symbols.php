<?php

// compact, extract and settype.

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
    function (&$a, $b) { $x = 1; return compact('a', ['b', ['x', 'missing']], 5); },
    function (&$a, $b) { $x = 1; return [extract($a + ['this' => 1], EXTR_SKIP), get_defined_vars()]; },
    function (&$a, $b) { $c = $a; $x = 1; return [extract($c), get_defined_vars()]; },
    function (&$a, $b) { $c = $a; $x = 1; return [extract($c, EXTR_REFS), get_defined_vars()]; },
    function (&$a, $b) { return [extract($a, EXTR_PREFIX_ALL | EXTR_REFS, 'p'), get_defined_vars()]; },
    function (&$a, $b) { return [extract($a, EXTR_PREFIX_SAME, 'p'), extract($b, EXTR_PREFIX_INVALID, 'q'), get_defined_vars()]; },
    function (&$a, $b) { $c = $a; return [extract($c, EXTR_PREFIX_IF_EXISTS, 'p'), extract($c, EXTR_IF_EXISTS), get_defined_vars(), $x ?? 0]; },
    function (&$a, $b) { settype($a, 'object'); settype($b, 'string'); settype($a, 'array'); settype($b, 'array'); return $b; },
    function (&$a, $b) { settype($b, 'bool'); settype($b, 'object'); settype($a, 'null'); settype($a, 'array'); return get_debug_type($b); },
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
