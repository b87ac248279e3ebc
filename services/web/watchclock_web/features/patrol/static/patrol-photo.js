const LARGEST_PHOTO = 12 * 1000 * 1000; // the server refuses more

// Makes a camera's photograph small enough to keep by the hundred, and to send over a weak signal.
async function reducePhoto(file) {
  const LONGEST_SIDE = 1600;
  const QUALITY = 0.8;
  try {
    const picture = await createImageBitmap(file);
    const scale = Math.min(1, LONGEST_SIDE / Math.max(picture.width, picture.height));
    const canvas = document.createElement("canvas");
    canvas.width = Math.ceil(picture.width * scale);
    canvas.height = Math.ceil(picture.height * scale);
    const pen = canvas.getContext("2d");
    pen.fillStyle = "#fff"; // JPEG would make what is transparent black
    pen.fillRect(0, 0, canvas.width, canvas.height);
    pen.imageSmoothingQuality = "high";
    pen.drawImage(picture, 0, 0, canvas.width, canvas.height);
    picture.close();
    return (await new Promise((resolve) => canvas.toBlob(resolve, "image/jpeg", QUALITY))) ?? file;
  } catch {
    return file; // the server may read what this browser cannot, and if not it says why
  }
}
