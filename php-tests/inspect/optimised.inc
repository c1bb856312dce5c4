<?php

// What opcache would optimise away stays in a function that looks at it, however the call is spelled.

require __DIR__ . '/../check.inc';

use function ZvalScope\scope as picture;

function aliased(): string
{
    $number = 1;
    $unused = 'text';
    $sum = $number + 2;
    return picture()->text();
}

final class Counter
{
    public function run(): void
    {
        for ($i = 0, $sum = 0.5; $i < 300; $i++) {
            $sum += $i;
            $text = \ZvalScope\scope(0)->text();
            check(1, preg_match('/^\$i = ' . $i . '\n\$sum = ' . (0.5 + $i * ($i + 1) / 2) . '$/m', $text));
        }
    }
}

check("\$number = 1\n\$unused = string(4) \"text\" (interned)\n\$sum = 3\n", aliased());
(new Counter())->run();

$literal = [1, 2];
check(true, ZvalScope\inspect($literal)->isImmutable);
check(null, ZvalScope\refcount($literal));
check(false, ZvalScope\inspect($literal[0])->isReference);
check(0, ZvalScope\inspect($literal)->typeFlags);
echo "$checks checks, JIT ", opcache_get_status()['jit']['on'] ?? false ? 'on' : 'off', "\n";
