<?php

declare(strict_types=1);

use function ZvalScope\{inspect, refcount, scope, shares};

function show(string $expression, mixed $answer): void
{
    printf("  %-34s %s\n", $expression, json_encode($answer));
}

function demo(): void
{
    echo "\$a = range(1, 3); \$b = \$a;\n";
    $a = range(1, 3);
    $b = $a;
    show('refcount($a)', refcount($a));
    show('shares($a, $b)', shares($a, $b));

    echo "\$c = &\$b;\n";
    $c = &$b;
    show('inspect($b)->isReference', inspect($b)->isReference);
    show('inspect($b)->reference->refcount', inspect($b)->reference->refcount);
    show('shares($a, $b)', shares($a, $b));

    echo "\$c[] = 4;\n";
    $c[] = 4;
    show('shares($a, $b)', shares($a, $b));
    show('refcount($a)', refcount($a));

    echo "echo scope();\n", scope();
}

demo();
