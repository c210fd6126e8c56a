export const EXAMPLES: Record<string, string> = {
  Ripples: `# Two sources of waves. The whole formula is one kernel.
a = sqrt((x - 0.35) ** 2 + (y - 0.1) ** 2)
b = sqrt((x + 0.35) ** 2 + (y + 0.1) ** 2)
waves = sin(40 * a - 3 * t) + sin(40 * b - 3 * t)
waves * exp(-1.2 * (x * x + y * y))`,

  Colour: `# Three channels make a colour picture, from 0 to 1.
angle = atan2(y, x)[..., None]
radius = sqrt(x * x + y * y)[..., None]
hue = array([0.0, 2.1, 4.2])
0.5 + 0.5 * cos(3 * angle + 9 * radius + hue - t)`,

  Edges: `# A stencil: slices are views, and fuse like everything else.
u = floor(4 * sin(5 * x) * cos(4 * y + x))
dx = u[1:-1, 2:] - u[1:-1, :-2]
dy = u[2:, 1:-1] - u[:-2, 1:-1]
where(abs(dx) + abs(dy) > 0, 6.0, u[1:-1, 1:-1])`,

  Gradient: `# Hills, lit by their exact slopes. grad(f, x) is df/dx at each point.
hills = sin(6 * x + 2 * cos(5 * y)) * cos(4 * y + sin(3 * x))
height = 0.4 * hills * exp(-(x * x + y * y))
dx, dy = grad(height, x, y)
(1 + cos(t) * dx + sin(t) * dy) / sqrt(1 + dx * dx + dy * dy)`,

  Softmax: `# Reductions take any axes, with maps fused before and after.
score = 3 * sin(4 * x + 6 * y) * cos(7 * x * y)
weight = exp(score - score.max(axis=1, keepdims=True))
weight / weight.sum(axis=1, keepdims=True)`,

  "Area of a disc": `# Four million points, and none of them is ever stored.
side = linspace(-1, 1, 2048)
inside = side[:, None] ** 2 + side ** 2 <= 1
4 * inside.mean()`,

  Table: `# A small result is shown as numbers.
n = arange(1, 10)
tril(n[:, None] * n)`,
};
