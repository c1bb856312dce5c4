<?php

// A real program to time hooks against: Twig compiles a page once, and renders it $size times.

declare(strict_types=1);

namespace Workload\Twig;

use Twig\Environment;
use Twig\Loader\ArrayLoader;

require_once 'Twig/autoload.php';

return static function (int $size): int {
    $twig = new Environment(new ArrayLoader([
        'layout' => '<title>{% block title %}{% endblock %}</title><main>{% block content %}{% endblock %}</main>',
        'row' => '<td>{{ order.customer|title }}</td><td>{{ order.total|number_format(2) }}</td>',
        'page' => <<<'TWIG'
            {% extends 'layout' %}
            {% macro badge(text) %}<b class="{{ text|lower }}">{{ text }}</b>{% endmacro %}
            {% block title %}{{ orders|length }} orders{% endblock %}
            {% block content %}
            {% for order in orders %}
                <tr class="{{ loop.index is odd ? 'odd' : 'even' }}">{% include 'row' %}
                <td>{% for tag in order.tags %}{{ _self.badge(tag) }}{% if not loop.last %}, {% endif %}{% endfor %}</td></tr>
            {% endfor %}
            {% endblock %}
            TWIG,
    ]));
    $order = fn (int $id) => ['customer' => "customer <$id>", 'total' => $id * 1.25, 'tags' => ['New', "Zone$id"]];
    $orders = array_map($order, range(1, 50));

    for ($bytes = 0; $size > 0; $size--) {
        $bytes += strlen($twig->render('page', ['orders' => $orders]));
    }
    return $bytes;
};
